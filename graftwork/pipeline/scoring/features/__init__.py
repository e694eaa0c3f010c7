"""What an outside repository can do, and whether the project can too."""

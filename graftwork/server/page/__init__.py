"""The review page. A static shell fetches views as HTML, and its buttons call the API; both send the token."""

"""What runs queued work: the Celery app, the worker loop and the scheduler."""

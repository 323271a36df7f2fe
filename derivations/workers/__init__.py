"""Running tasks in processes that can be stopped."""

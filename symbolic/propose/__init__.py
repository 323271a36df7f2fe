"""Proposals for answers. None is believed until the kernel has proved it."""

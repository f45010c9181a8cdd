"""Web push, which tells a device that a notice is waiting in the chat."""

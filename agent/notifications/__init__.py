"""What the bot sends unasked: alerts, fills, reminders and digests. None uses the model."""

"""Speaking first: alerts, practice fills, reminders and the digest. None of it uses the model."""

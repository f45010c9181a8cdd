"""Tools about companies: their profiles, reports and announcements."""

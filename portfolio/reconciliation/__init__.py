"""Makes one timeline for each security out of records that overlap."""

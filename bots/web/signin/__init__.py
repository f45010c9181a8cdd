"""Who a browser is: signing in and out, cookies, devices, and the checks on each request."""

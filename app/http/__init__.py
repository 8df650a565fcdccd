"""The HTTP server. `application` has the routes, and stacks the wrappers in `middleware`."""

"""Request and reply shapes, each defined once for the services, the gateway and the command line."""

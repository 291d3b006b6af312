"""What the services share with each other and with the command line."""

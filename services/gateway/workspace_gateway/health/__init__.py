"""Health: asks every service at once and joins the answers."""

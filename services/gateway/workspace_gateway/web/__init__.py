"""What stands before and around every page: the guard, rendering, language and cookies, and the consent page."""

"""Plain data: how a returned value travels, is compared and is shown."""

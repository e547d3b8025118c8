"""What joins an extension to componentize-py's bindings. It runs only in the sandbox."""

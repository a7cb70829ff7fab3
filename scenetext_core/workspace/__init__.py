"""All that one visitor has brought and made, kept on the server's disk under a key that only they hold."""

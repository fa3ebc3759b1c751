"""Reports as documents, from which the terminal, HTML, PDF and the web app all draw."""

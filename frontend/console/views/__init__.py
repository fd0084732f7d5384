"""The console's pages. A view reads the request and draws a template. The work is done in `studies`."""

"""The weakenings that only a change's text shows. Pure."""

#!/bin/sh
# Prints whether Claude Code's agent teams are switched on, as JSON. Exits 0 either way.
exec /bin/sh "$(dirname "$0")/podium" teams

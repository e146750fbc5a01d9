#!/bin/sh
# Takes in edits to the state file, moves the run on, and prints how the parallel group stands, as JSON.
# Usage: merge-parallel-results.sh [--parallel-group review_verification] [--state-file PATH]
exec /bin/sh "$(dirname "$0")/podium" merge "$@"

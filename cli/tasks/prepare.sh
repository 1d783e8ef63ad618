#!/bin/sh
# npm runs this before it packs a checkout or installs a git URL.

# Asked to do this globally, npm reports success and leaves a link to a clone that it has deleted.
if [ "${npm_config_global:-}" = true ] || [ "${npm_config_location:-}" = global ]; then
  echo "error: npm cannot install Entroping globally from its source" >&2
  echo "  Make a tarball with \"npm pack SOURCE\", and install that." >&2
  exit 1
fi
exec deno run --quiet --no-prompt --allow-read --allow-write --allow-env --allow-run cli/tasks/npm_files.ts

"""The `causal-explorer` command. Each subcommand imports its work only when it runs, so that help is instant."""

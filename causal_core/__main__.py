from causal_core.cli.main import main

main()

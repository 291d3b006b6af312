from ai_workspace.cli.app import main

main()

from ai_workspace.cli import main

main()

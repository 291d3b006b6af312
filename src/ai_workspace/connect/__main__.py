from ai_workspace.connect.entry import main

main()

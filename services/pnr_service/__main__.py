from pnr_service.cli import main

main()

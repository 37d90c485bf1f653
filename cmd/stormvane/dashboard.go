package main

import "github.com/spf13/cobra"

// dashboardLink has the token after its #, which a browser never sends.
type dashboardLink struct {
	URL string `json:"url"`
}

func dashboardCommand() *cobra.Command {
	var where location
	command := &cobra.Command{
		Use:   "dashboard",
		Short: "Print a link that opens the dashboard and signs you in",
		Long: "Print a link that opens the dashboard and signs you in. It holds the API's token, so whoever has it can change the cluster.\n" +
			"From another machine, forward the port first: ssh -L 7627:127.0.0.1:7627 NIMBUS-HOST",
		Example: "  stormvane dashboard --storm-home /opt/storm",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			client, err := where.connect()
			if err != nil {
				return err
			}
			if _, err := client.Status(command.Context()); err != nil {
				return err
			}
			return show(command, dashboardLink{URL: client.DashboardURL()}, func(p *page, link dashboardLink) { p.line("%s", link.URL) })
		},
	}
	where.addOptimizerFlags(command)
	addJSONFlag(command)
	return command
}

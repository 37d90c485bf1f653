package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/stormvane/stormvane/internal/api"
)

// dashboardLink has the token after its #, which a browser never sends.
type dashboardLink struct {
	URL string `json:"url"`
}

func dashboardCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "dashboard",
		Short: "Print a link that opens the dashboard and signs you in",
		Long: "Print a link that opens the dashboard and signs you in. It holds the API's token, so whoever has it can change the cluster.\n" +
			"From another machine, forward the port first: ssh -L 7627:127.0.0.1:7627 NIMBUS-HOST",
		Example: "  stormvane dashboard --storm-home /opt/storm",
		Args:    cobra.NoArgs,
	}
	ask(command, printLink, func(ctx context.Context, client *api.Client, _ []string) (dashboardLink, error) {
		_, err := client.Status(ctx)
		return dashboardLink{URL: client.DashboardURL()}, err
	})
	return command
}

func printLink(p *page, link dashboardLink) { p.line("%s", link.URL) }

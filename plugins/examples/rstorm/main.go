// Command rstorm is a strategy plugin after R-Storm (Peng, Hosseini, Hong, Farivar and Campbell, 2015).
// It fills few nodes tightly, and keeps components that talk to each other close together.
package main

import "github.com/stormvane/stormvane/plugins/sdk"

func main() {
	sdk.Serve(sdk.Plugin{Summary: "Packs a topology onto the nodes nearest to its needs, as R-Storm does", Strategy: Strategy{}})
}

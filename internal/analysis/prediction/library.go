package prediction

import (
	"fmt"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
)

// FitAll has one for each use of each class.
func FitAll(library profiles.Library) ([]*Fit, error) {
	classes, err := library.Classes()
	fits := []*Fit{}
	for _, class := range classes {
		rows, err := library.Rows(class)
		if err != nil {
			return nil, err
		}
		listed := map[[2]string]bool{}
		for _, row := range rows {
			if use := [2]string{row.Topology, row.Component}; !listed[use] {
				fit, err := Learn(profiles.Closest(rows, row.Topology, row.Component), 1)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", class, err)
				}
				fit.Class, fit.Topology, fit.Component = class, row.Topology, row.Component
				listed[use], fits = true, append(fits, fit)
			}
		}
	}
	return fits, err
}

package prediction

import (
	"fmt"
	"slices"

	"github.com/stormvane/stormvane/internal/analysis/profiles"
)

// class is what is known of a component's code.
type class struct {
	// key is its name in the library.
	key string
	// construction is equal for components that are given the same arguments. It is empty where none is known.
	construction string
	// script means that the class only starts one, and so says nothing of the cost.
	script bool
}

// twins are known to do the same work.
func (c class) twins(other class) bool { return c == other && (c.construction != "" || !c.script) }

// describes says whether a row of the component's class may stand for it.
func (s *Subject) describes(row *profiles.Row, id string) bool {
	own := s.classes[id]
	measured, here := s.classes[row.Component]
	switch {
	case row.Component == id:
		return true
	case here && measured.key == own.key:
		return own.twins(measured)
	case !own.script:
		return true
	}
	// A row that names no component is a script's only if no other could be meant.
	for other, c := range s.classes {
		if other != id && c.key == own.key && !own.twins(c) {
			return false
		}
	}
	return row.Component == ""
}

// rowsFor also says why there are none, for a message.
func (s *Subject) rowsFor(id string, library Library) (rows []profiles.Row, lack string, err error) {
	key := s.classes[id].key
	if key == "" {
		return nil, "its class is unknown", nil
	} else if library == nil {
		return nil, key + ", and no library is named: give --library or --storm-home", nil
	}
	all, err := library.Rows(key)
	rows = slices.DeleteFunc(slices.Clone(all), func(row profiles.Row) bool { return !s.describes(&row, id) })
	switch {
	case len(all) == 0:
		return nil, key, err
	case all[0].Component == "":
		return rows, key + ", whose rows need a component column to tell its scripts apart", err
	}
	return rows, fmt.Sprintf("%s, whose profile of %s is not lent: its script or its arguments may differ", key, all[0].Component), err
}

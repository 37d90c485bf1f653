package settings

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

var errForTopology = errors.New("belongs in the conf of the whole topology")

// reader stores a value if it is valid.
type reader func(value string) error

// apply reads every key under the prefix and returns a sentence for each that it had to ignore.
// No value is repeated, as it could be a secret.
func apply(values map[string]string, prefix string, readers map[string]reader) []string {
	var problems []string
	for key, value := range values {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		read, known := readers[key]
		if !known {
			problems = append(problems, fmt.Sprintf("Ignored %s: this version has no such setting. The nearest is %s.",
				key, nearest(key, slices.Sorted(maps.Keys(readers)))))
			continue
		}
		err := read(strings.TrimSpace(value))
		if errors.As(err, new(holding)) {
			problems = append(problems, fmt.Sprintf("No action starts until %s is mended: its value %v.", key, err))
		} else if err != nil {
			problems = append(problems, fmt.Sprintf("Ignored %s: its value %v.", key, err))
		}
	}
	slices.Sort(problems)
	return problems
}

func text(into *string) reader {
	return func(value string) error {
		if value == "" || strings.ContainsAny(value[:1], "[{") {
			return errors.New("is not a single value")
		}
		*into = value
		return nil
	}
}

func path(into *string, resolve func(string) string) reader {
	return func(value string) error {
		if err := text(&value)(value); err != nil {
			return err
		}
		*into = resolve(value)
		return nil
	}
}

func address(into *string) reader {
	return func(value string) error {
		_, port, err := net.SplitHostPort(value)
		_, badPort := strconv.ParseUint(port, 10, 16)
		// What stands before an @ may be a password, and errors of the network quote an address.
		if err != nil || badPort != nil || strings.Contains(value, "@") {
			return errors.New("is not HOST:PORT")
		}
		*into = value
		return nil
	}
}

func whole[N int | uint64](into *N, least, most N) reader {
	return func(value string) error {
		n, err := strconv.ParseFloat(value, 64)
		if err != nil || n < float64(least) || n > float64(most) || n != float64(N(n)) {
			return fmt.Errorf("is not a whole number from %d to %d", least, most)
		}
		*into = N(n)
		return nil
	}
}

func amount(into *float64, least float64) reader {
	const most = 1e9
	return between(into, least, most)
}

func between(into *float64, least, most float64) reader {
	return func(value string) error {
		n, err := strconv.ParseFloat(value, 64)
		if err != nil || !(n >= least && n <= most) {
			return fmt.Errorf("is not a number from %v to %s", least, strconv.FormatFloat(most, 'f', -1, 64))
		}
		*into = n
		return nil
	}
}

func boolean(into *bool) reader {
	return func(value string) error {
		if value != "true" && value != "false" {
			return errors.New("is not true or false")
		}
		*into = value == "true"
		return nil
	}
}

func oneOf[S ~string](into *S, choices ...S) reader {
	return func(value string) error {
		if !slices.Contains(choices, S(value)) {
			return fmt.Errorf("is not one of %v", choices)
		}
		*into = S(value)
		return nil
	}
}

// nearest is the candidate that takes the fewest edits to reach from key.
func nearest(key string, candidates []string) string {
	const longestCompared = 100
	key = strings.ToLower(key[:min(len(key), longestCompared)])
	return slices.MinFunc(candidates, func(a, b string) int {
		return levenshtein.ComputeDistance(key, a) - levenshtein.ComputeDistance(key, b)
	})
}

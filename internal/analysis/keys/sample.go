package keys

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// Options say how to get keys out of records.
type Options struct {
	// Size is the most keys to keep.
	Size int
	// Fields are paths in JSON records, or columns by title or by number from 1. Without any, the key is the whole record.
	Fields []string
	// Types has one for all fields, or one for each.
	Types []Type
}

// Sample is keys drawn evenly from a source, in no order. The same source gives the same sample.
type Sample struct {
	Keys []Key
	// Records is how many there were to draw from.
	Records int64
	// LeftOut says why some drawn records are not among the keys, if any are not.
	LeftOut string
}

// Count is how often a key is in a sample.
type Count struct {
	Key   Key
	Times int
}

// Counts has the commonest key first.
func (s Sample) Counts() []Count {
	times := map[Key]int{}
	for _, key := range s.Keys {
		times[key]++
	}
	counts := make([]Count, 0, len(times))
	for key, n := range times {
		counts = append(counts, Count{key, n})
	}
	slices.SortFunc(counts, func(a, b Count) int {
		return cmp.Or(b.Times-a.Times, cmp.Compare(a.Key.Text, b.Key.Text), cmp.Compare(a.Key.hashes, b.Key.hashes))
	})
	return counts
}

// drawn is a record's key, or why it has none.
type drawn struct {
	key   Key
	fault error
}

// reservoir gives every record the same chance, however many follow.
type reservoir struct {
	size    int
	records int64
	kept    []drawn
	random  *rand.Rand
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 0)) } //nolint:gosec // Results must repeat.

func newReservoir(size int) *reservoir { return &reservoir{size: size, random: newRandom()} }

// offer returns the place for the next record, or nil if that is not drawn. So most records of a large source are never parsed.
func (r *reservoir) offer() *drawn {
	if r.records++; len(r.kept) < r.size {
		r.kept = append(r.kept, drawn{})
		return &r.kept[len(r.kept)-1]
	}
	if at := r.random.Int64N(r.records); at < int64(r.size) {
		return &r.kept[at]
	}
	return nil
}

// sample puts up with a few bad records, as any long log has.
func (r *reservoir) sample(source string) (Sample, error) {
	const mostBadShare = 0.1
	s := Sample{Records: r.records}
	var fault error
	for _, d := range r.kept {
		if fault = cmp.Or(fault, d.fault); d.fault == nil {
			s.Keys = append(s.Keys, d.key)
		}
	}
	bad := len(r.kept) - len(s.Keys)
	switch {
	case r.records == 0:
		return s, errors.New(source + " is empty: it has no keys")
	case float64(bad) > mostBadShare*float64(len(r.kept)):
		return s, fmt.Errorf("%d of %d sampled records have no usable key, such as %w", bad, len(r.kept), fault)
	case bad > 0:
		s.LeftOut = fmt.Sprintf("%d of %d sampled records have no usable key and are left out, such as %v", bad, len(r.kept), fault)
	}
	r.random.Shuffle(len(s.Keys), func(i, j int) { s.Keys[i], s.Keys[j] = s.Keys[j], s.Keys[i] })
	return s, nil
}

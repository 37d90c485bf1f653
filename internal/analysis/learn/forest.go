package learn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// mostTrees is where more stop paying for their time.
const mostTrees = 64

// Forest is a random forest of regression trees. Fields left at zero have defaults.
type Forest struct {
	// Trees is by default 12 to 64, growing with the number of samples.
	Trees int
	// MaxDepth is the most splits above a leaf, by default unlimited.
	MaxDepth int
	// MinLeaf is the fewest samples in a leaf, by default 1.
	MinLeaf int
	// Features is how many, drawn at random, compete for each split; by default all.
	Features int
}

// Name is "forest".
func (Forest) Name() string { return "forest" }

// Fit grows each tree on its own draw of the samples, with replacement.
func (f Forest) Fit(samples []Sample, seed uint64) Model { return f.plant(samples, seed) }

func (f Forest) plant(samples []Sample, seed uint64) trees {
	features := len(samples[0].X)
	f.Trees = cmp.Or(f.Trees, min(12+len(samples)/4, mostTrees))
	f.MaxDepth, f.MinLeaf, f.Features = cmp.Or(f.MaxDepth, math.MaxInt), max(f.MinLeaf, 1), cmp.Or(f.Features, features)
	g := grower{Forest: f, random: newRandom(seed), points: make([]point, len(samples))}
	g.nodes = make([]node, 0, f.Trees*len(samples))
	for feature := range features {
		g.features = append(g.features, feature)
	}
	drawn := make([]*Sample, len(samples))
	for range f.Trees {
		for i := range drawn {
			drawn[i] = &samples[g.random.IntN(len(samples))]
		}
		g.roots = append(g.roots, g.grow(drawn, 0))
	}
	return g.trees
}

type trees struct {
	nodes []node
	roots []int
}

// node is followed by its left child. A leaf has no right one, and its value is the prediction rather than a threshold.
type node struct {
	feature, right int32
	value          float64
}

// vote appends what each tree predicts.
func (t trees) vote(votes, x []float64) []float64 {
	for _, at := range t.roots {
		for n := t.nodes[at]; n.right != 0; n = t.nodes[at] {
			if at++; x[n.feature] > n.value {
				at = int(n.right)
			}
		}
		votes = append(votes, t.nodes[at].value)
	}
	return votes
}

// Predict is the mean of the middle half of the trees. Near a cliff, a plain mean would lie between the two sides, where nothing does.
func (t trees) Predict(x []float64) float64 {
	votes := t.vote(make([]float64, 0, mostTrees), x)
	slices.Sort(votes)
	sum, middle := 0.0, votes[len(votes)/4:len(votes)-len(votes)/4]
	for _, vote := range middle {
		sum += vote
	}
	return sum / float64(len(middle))
}

type point struct{ x, y float64 }

type grower struct {
	Forest
	trees
	random   *rand.Rand
	features []int
	points   []point
}

// grow reorders the samples, and returns the position of their subtree.
func (g *grower) grow(samples []*Sample, depth int) int {
	at, mean := len(g.nodes), 0.0
	for _, s := range samples {
		mean += s.Y / float64(len(samples))
	}
	g.nodes = append(g.nodes, node{value: mean})
	if depth >= g.MaxDepth || len(samples) < 2*g.MinLeaf || !slices.ContainsFunc(samples, func(s *Sample) bool { return s.Y != samples[0].Y }) {
		return at
	}
	feature, threshold, found := g.bestSplit(samples, mean)
	if !found {
		return at
	}
	left := 0
	for i, s := range samples {
		if s.X[feature] <= threshold {
			samples[left], samples[i] = s, samples[left]
			left++
		}
	}
	g.grow(samples[:left], depth+1)
	right := g.grow(samples[left:], depth+1)
	g.nodes[at] = node{feature: int32(feature), right: int32(right), value: threshold}
	return at
}

// bestSplit removes the most squared error. It looks beyond its share of the features only while none can split.
func (g *grower) bestSplit(samples []*Sample, mean float64) (feature int, threshold float64, found bool) {
	g.random.Shuffle(len(g.features), func(i, j int) { g.features[i], g.features[j] = g.features[j], g.features[i] })
	points, most := g.points[:len(samples)], -1.0
	for tried, candidate := range g.features {
		if found && tried >= g.Features {
			break
		}
		for i, s := range samples {
			points[i] = point{s.X[candidate], s.Y - mean}
		}
		slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
		sum := 0.0
		for left := 1; left <= len(points)-g.MinLeaf; left++ {
			below, above := points[left-1].x, points[left].x
			sum += points[left-1].y
			if gain := sum * sum / float64(left*(len(points)-left)); left >= g.MinLeaf && below < above && gain > most {
				feature, threshold, found, most = candidate, below/2+above/2, true, gain
				if threshold >= above { // Rounding, between neighbouring floats.
					threshold = below
				}
			}
		}
	}
	return feature, threshold, found
}

package scheduler

// Budget limits a search by counting evaluations, so that its result does not depend on the machine.
type Budget struct {
	limit    int
	used     int
	expired  func() bool
	cutShort bool
}

// NewBudget allows limit evaluations. If expired is not nil, the budget also ends once it returns true.
func NewBudget(limit int, expired func() bool) *Budget {
	return &Budget{limit: limit, expired: expired}
}

// Spend takes one evaluation. After it returns false, a strategy answers with the best that it has.
func (b *Budget) Spend() bool {
	// An evaluation can be cheaper than a look at the deadline.
	const checkEvery = 16
	if b.cutShort || b.used >= b.limit {
		return false
	}
	if b.used%checkEvery == 0 && b.expired != nil && b.expired() {
		b.cutShort = true
		return false
	}
	b.used++
	return true
}

// Left is the number of evaluations that remain if the deadline does not come first.
func (b *Budget) Left() int { return b.limit - b.used }

// Used is the number of evaluations taken so far.
func (b *Budget) Used() int { return b.used }

package scheduler

// Budget limits a search by counting evaluations, so that its result does not depend on the machine.
type Budget struct {
	limit    int
	used     int
	expired  func() bool
	cutShort bool
	// cutAfter, if set, takes the place of expired.
	cutAfter *int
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
	if b.used%checkEvery == 0 && b.ended() {
		b.cutShort = true
		return false
	}
	b.used++
	return true
}

func (b *Budget) ended() bool {
	if b.cutAfter != nil {
		return b.used >= *b.cutAfter
	}
	return b.expired != nil && b.expired()
}

// Left is the number of evaluations that remain if the deadline does not come first.
func (b *Budget) Left() int { return b.limit - b.used }

// Used is the number of evaluations taken so far.
func (b *Budget) Used() int { return b.used }

// CutShort says whether the deadline, and not the count, ended the budget.
func (b *Budget) CutShort() bool { return b.cutShort }

// Settle records what a search in another process made of the budget.
func (b *Budget) Settle(used int, cutShort bool) {
	b.used, b.cutShort = min(max(used, 0), b.limit), cutShort
}

// Budget is the budget for one search for the topology's placement. Where a replay gives CutAfter, that ends it in place of expired.
func (t *Topology) Budget(limit int, expired func() bool) *Budget {
	return &Budget{limit: limit, expired: expired, cutAfter: t.CutAfter}
}

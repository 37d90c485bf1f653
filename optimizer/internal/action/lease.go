package action

import "time"

const (
	// A lease lasts a few of Nimbus's periods, as the last rounds show them.
	leasePeriods                = 3
	shortestLease, longestLease = 30 * time.Second, 5 * time.Minute
)

// lease is the right to change the cluster. Only the leader runs rounds, so each of them renews it.
type lease struct {
	renewed time.Time
	// gap is between the last round and the one before.
	length, gap time.Duration
	// leader is set once another Nimbus is known to lead.
	leader string
}

func (l *lease) renew(now time.Time) {
	l.length = shortestLease
	if !l.renewed.IsZero() {
		// One long gap is a Nimbus that was frozen, and is the likelier to have lost the lead.
		gap := now.Sub(l.renewed)
		l.length, l.gap = min(max(leasePeriods*min(gap, l.gap), shortestLease), longestLease), gap
	}
	l.renewed, l.leader = now, ""
}

func (l *lease) refusal(now time.Time) *Refusal {
	switch {
	case l.leader != "":
		return Refuse(NotLeading, "This Nimbus runs no rounds, and only the leader acts. "+
			"The leader is %s: run the command on that host.", l.leader)
	case l.length == 0 || now.Sub(l.renewed) > l.length:
		return noRecentRound
	default:
		return nil
	}
}

var noRecentRound = Refuse(NotLeading, "The optimizer has had no recent round, and only the leading Nimbus's acts. "+
	"Just after a start, try again shortly.")

package action_test

import (
	"testing"

	ct "github.com/stormvane/stormvane/internal/testkit/clustertest"
)

func TestMain(m *testing.M) { ct.Seeded(m) }

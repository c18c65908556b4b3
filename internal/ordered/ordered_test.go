package ordered

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type cores int

func (cores) Context() context.Context { return context.Background() }
func (c cores) Workers() int           { return int(c) }
func (cores) Limiter() chan struct{}   { return nil }

func TestOrderHoldsForAnySizesAndDelays(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			items := random.Perm(random.IntN(2000))
			busy := make([]atomic.Bool, 1+random.IntN(100))
			unit := 1 << random.IntN(14)
			work := func(worker, item int) int {
				if busy[worker].Swap(true) {
					t.Errorf("two calls overlap on worker %d", worker)
				}
				defer busy[worker].Store(false)
				time.Sleep(time.Duration(item%7) * time.Millisecond)
				return item
			}
			got := slices.Collect(Map(cores(len(busy)), slices.Values(items), func(item int) int { return item * unit }, work))
			if !slices.Equal(got, items) {
				t.Errorf("seed %d: the order has changed", seed)
			}
		})
	}
}

func TestAFewSlowItemsReachAllWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock is not the machine's
		const workers, items = 16, 200
		start := time.Now()
		wait := func(_, item int) int {
			time.Sleep(time.Second)
			return item
		}
		for range Map(cores(workers), slices.Values(make([]int, items)), func(int) int { return 10 }, wait) {
			continue
		}
		if took := time.Since(start); took > 2*items/workers*time.Second {
			t.Errorf("it took %v", took)
		}
	})
}

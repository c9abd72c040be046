package keyedqueue

import (
	"math/rand/v2"
	"testing"
)

func TestKeySetAgreesWithAMap(t *testing.T) {
	for seed := range uint64(50) {
		random, keys := rand.New(rand.NewPCG(seed, 0)), 1+int(seed)
		var set KeySet[int]
		model := map[int]bool{}
		for step := range 1000 {
			if key := random.IntN(keys); random.IntN(2) == 0 {
				set.Remove(key)
				delete(model, key)
			} else if added := set.Add(key); added == model[key] {
				t.Fatalf("seed %d, step %d: Add(%d) = %v", seed, step, key, added)
			} else {
				model[key] = true
			}
			for key := range keys {
				if has := set.Has(key); has != model[key] {
					t.Fatalf("seed %d, step %d: Has(%d) = %v", seed, step, key, has)
				}
			}
		}
	}
}

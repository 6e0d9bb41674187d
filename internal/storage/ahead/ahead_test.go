package ahead

import (
	"math/rand/v2"
	"runtime"
	"testing"
)

type counted struct{ index, runs int }

func (c *counted) Run() {
	runtime.Gosched()
	c.runs++
}

func TestTasksRunOnceAndComeBackInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for helpers := range 5 {
		q, added, taken := Queue[*counted]{Helpers: helpers}, 0, 0
		for range 3000 {
			switch choice := r.IntN(100); {
			case choice == 0:
				for _, task := range q.Drop() {
					if task.index != taken || task.runs > 1 {
						t.Fatalf("dropped %+v in place of %d", task, taken)
					}
					taken++
				}
			case choice < 55 || q.Len() == 0:
				q.Add(&counted{index: added}, choice%4 > 0)
				added++
			default:
				if task := q.Next(); *task != (counted{taken, 1}) {
					t.Fatalf("got %+v in place of %d", task, taken)
				}
				taken++
			}
		}
		if q.Len() != added-taken {
			t.Errorf("%d tasks are left of %d", q.Len(), added-taken)
		}
	}
}

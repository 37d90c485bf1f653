// Package queue is a priority queue for greedy choices, where only the item just chosen changes rank.
package queue

// Queue keeps the first of its items on top.
type Queue[T any] struct {
	items  []T
	before func(a, b T) bool
}

// New takes over items and orders them by before.
func New[T any](items []T, before func(a, b T) bool) *Queue[T] {
	q := &Queue[T]{items: items, before: before}
	q.Rebuild()
	return q
}

// Rebuild restores the order after any ranks changed.
func (q *Queue[T]) Rebuild() {
	for i := len(q.items)/2 - 1; i >= 0; i-- {
		q.sink(i)
	}
}

// Len is the number of items.
func (q *Queue[T]) Len() int { return len(q.items) }

// Top is the first item. The queue must not be empty.
func (q *Queue[T]) Top() T { return q.items[0] }

// Reorder restores the order after the top item's rank changed, or drops that item.
func (q *Queue[T]) Reorder(keepTop bool) {
	if !keepTop {
		last := len(q.items) - 1
		q.items[0] = q.items[last]
		q.items = q.items[:last]
	}
	q.sink(0)
}

// Replace puts another item in the place of the top one.
func (q *Queue[T]) Replace(item T) {
	q.items[0] = item
	q.sink(0)
}

func (q *Queue[T]) sink(i int) {
	for {
		first := i
		for child := 2*i + 1; child <= 2*i+2 && child < len(q.items); child++ {
			if q.before(q.items[child], q.items[first]) {
				first = child
			}
		}
		if first == i {
			return
		}
		q.items[i], q.items[first] = q.items[first], q.items[i]
		i = first
	}
}

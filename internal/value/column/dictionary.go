package column

// Dictionary stands for a list of values from which a Vector's were drawn. Rows
// with the same code in the same *Dictionary have the same value, in any batch.
type Dictionary struct{ Len int }

// Memo remembers a result for each entry of the latest Dictionary.
type Memo[T any] struct {
	of      *Dictionary
	results []T
}

// For returns the results by code. Those not yet set are zero.
func (m *Memo[T]) For(d *Dictionary) []T {
	if m.of != d {
		m.of, m.results = d, Resize(m.results, d.Len)
		clear(m.results)
	}
	return m.results
}

// Forget drops all results.
func (m *Memo[T]) Forget() { m.of = nil }

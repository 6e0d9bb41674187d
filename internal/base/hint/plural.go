package hint

import "fmt"

// Plural counts a thing for a message: "1 line", "2 lines".
func Plural(n int64, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

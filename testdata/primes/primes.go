// Primes counts prime numbers.
package main

// Below returns the primes that are less than n.
func Below(n int) (primes []int) {
	isComposite := make([]bool, n)
	for i := 2; i < n; i++ {
		if !isComposite[i] {
			primes = append(primes, i)
			for multiple := i * i; multiple < n; multiple += i {
				isComposite[multiple] = true
			}
		}
	}
	return primes
}

func main() {
	println(len(Below(1000)), "primes below 1000")
}

// A tool prints its result as JSON. Each line that it prints to stderr becomes a warning.
const [weightKg, mgPerKg] = process.argv.slice(2).map(Number);

if (weightKg < 40) console.error("The weight is below 40 kg. Check that an adult's dose per kg applies.");
console.log(JSON.stringify({ dose_mg: weightKg * mgPerKg }));

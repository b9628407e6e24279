// A single neuron (Figure 2, or Winnow) in double precision. It needs Node and no packages.
// Check it, or your copy of it, with
//
//     exactdepth2 validate -- node examples/clients/neuron.js

const readline = require("node:readline");

const TRANSFERS = {
  logistic: (z) => 1 / (1 + Math.exp(-z)),
  identity: (z) => z,
  tanh: Math.tanh,
  arctan: Math.atan,
  threshold: (z) => (z >= 1 ? 1 : 0),
};

// Rationals arrive as strings, such as "3" or "-5/4".
function number(text) {
  const [numerator, denominator = 1] = text.split("/");
  return Number(numerator) / Number(denominator);
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

// An input's weights W± are proportional to exp(±θ). Keeping θ avoids overflow.
class Neuron {
  constructor({ transfer, profile, monotone, N, U, rate }) {
    const winnow = transfer === "threshold";
    this.transfer = TRANSFERS[transfer];
    this.U = number(U);
    this.monotone = monotone;
    this.normalised = !(winnow && (monotone || profile === "printed"));
    this.step = winnow ? Math.log(number(rate)) : number(rate); // Winnow's factor α is exp(ln α).
    this.theta = new Array(N).fill(0);
  }

  // Each input is a block of volume 1, with its total weights W⁺ and W⁻.
  blocks() {
    const shift = this.normalised ? Math.max(...this.theta.map(Math.abs)) : 0;
    const plus = this.theta.map((theta) => Math.exp(theta - shift));
    const minus = this.theta.map((theta) => (this.monotone ? 0 : Math.exp(-theta - shift)));
    const count = (this.monotone ? 1 : 2) * this.theta.length;
    const unit = this.normalised ? 1 / (sum(plus) + sum(minus)) : this.U / count;
    return this.theta.map((_, i) => ({
      inputs: [i],
      label: "",
      volume: 1,
      plus: unit * plus[i],
      minus: unit * minus[i],
    }));
  }

  predict(x) {
    const z = sum(this.blocks().map(({ plus, minus }, i) => (plus - minus) * x[i]));
    this.x = x;
    this.prediction = this.transfer(this.normalised ? this.U * z : z);
    return this.prediction;
  }

  update(y) {
    const error = y - this.prediction;
    this.theta = this.theta.map((theta, i) => theta + this.step * error * this.x[i]);
  }
}

let neuron;

function answer(request) {
  if (request.op === "start" && request.model === "neuron") {
    neuron = new Neuron(request);
    return { ok: true, blocks: true };
  }
  if (request.op === "blocks") {
    return { blocks: neuron.blocks() };
  }
  if (request.op === "predict") {
    return { prediction: neuron.predict(request.x.map(number)) };
  }
  if (request.op === "update") {
    neuron.update(number(request.y));
    return { ok: true };
  }
  return { skip: "this client is a single neuron" };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(answer(JSON.parse(line))));
});

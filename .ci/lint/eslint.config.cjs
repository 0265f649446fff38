const js = require("@eslint/js");

module.exports = [
    js.configs.recommended,
    {
        rules: {
            complexity: ["error", 15],
            eqeqeq: "error",
            "max-lines-per-function": ["error", 70],
            "no-shadow": "error",
            // tsc reports undefined names, and knows which globals Node and browsers have.
            "no-undef": "off",
            "no-var": "error",
            "prefer-const": "error",
        },
    },
];

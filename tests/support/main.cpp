#include <doctest/doctest.h>

// In a file of its own, so that a fuzzer, which brings another main, can link the rest.
int main(int count, char** words) { return doctest::Context(count, words).run(); }

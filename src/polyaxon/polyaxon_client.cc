namespace inquest {}  // namespace inquest

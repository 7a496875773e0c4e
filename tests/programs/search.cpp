// The standard library makes about 100,000 lines of IR of this.
#include <iostream>
#include <map>
#include <regex>
#include <string>

int main(int argc, char **argv) {
  std::map<std::string, int> counts;
  try {
    std::regex pattern(argc > 1 ? argv[1] : "[a-z]+");
    for (std::string line; std::getline(std::cin, line);)
      for (std::sregex_iterator at(line.begin(), line.end(), pattern), end; at != end; ++at)
        ++counts[at->str()];
  } catch (const std::regex_error &error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  for (const auto &entry : counts) std::cout << entry.second << ' ' << entry.first << '\n';
}

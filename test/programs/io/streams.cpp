#include <fstream>
#include <iostream>
#include <string>

int main()
{
    std::ofstream("text.txt") << std::string(30000, 'x') << '\n';
    std::string line;
    std::ifstream in("text.txt");
    std::getline(in, line);
    std::cout << line.size() << '\n';
}

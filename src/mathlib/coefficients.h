// Written by tools/math/generate_coefficients.py.
// A polynomial's lowest term comes first.
#pragma once

#include <cstdint>
#include <span>

namespace wk::mathlib {

// The sum of the three.
struct Constant {
  double high;
  double middle;
  double low;
};

struct Polynomial {
  std::span<const double> f32;
  std::span<const double> f64;
};

inline constexpr Constant kLn2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56, 0x1.7b57a079a1934p-111};
inline constexpr Constant kLn10{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53,
                                -0x1.9ebae3ae0260cp-107};
inline constexpr Constant kLog2E{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56,
                                 -0x1.60bb8a5442ab9p-110};
inline constexpr Constant kLog10E{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57,
                                  0x1.ee191f71a3012p-112};
inline constexpr Constant kHalfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                  -0x1.f1976b7ed8fbcp-110};
inline constexpr Constant kHalfLogTwoPi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55,
                                        -0x1.b7f70c13dc1ccp-110};
inline constexpr Constant kTwoThirds{0x1.5555555555555p-1, 0x1.5555555555555p-55,
                                     0x1.5555555555555p-109};
inline constexpr Constant kTwelfth{0x1.5555555555555p-4, 0x1.5555555555555p-58,
                                   0x1.5555555555555p-112};

// (e^x - 1 - x) / x^2
inline constexpr double kExpF32[] = {0x1p-1,       0x1.555556p-3,  0x1.5554e8p-5,
                                     0x1.1110ep-7, 0x1.6d43d2p-10, 0x1.a1258cp-13};
inline constexpr double kExpF64[] = {0x1p-1,
                                     0x1.5555555555557p-3,
                                     0x1.5555555555556p-5,
                                     0x1.11111111100b6p-7,
                                     0x1.6c16c16c162bfp-10,
                                     0x1.a01a01abfc8ddp-13,
                                     0x1.a01a01a6e448ep-16,
                                     0x1.71de01f07539bp-19,
                                     0x1.27e4db3f36201p-22,
                                     0x1.af4e70dd7208cp-26,
                                     0x1.1f7350a0742ep-29};
inline constexpr Polynomial kExp{kExpF32, kExpF64};

// (2 atanh(x) - 2x - 2/3 x^3) / x^5, in x^2
inline constexpr double kLogF32[] = {0x1.99999ap-2, 0x1.24928ep-2, 0x1.c6c086p-3, 0x1.87a09cp-3};
inline constexpr double kLogF64[] = {
    0x1.999999999999ap-2, 0x1.2492492492524p-2, 0x1.c71c71c6ea01fp-3, 0x1.745d177b22bcfp-3,
    0x1.3b1395976d2fp-3,  0x1.1118d458653bep-3, 0x1.df7a2eafecec4p-4, 0x1.e0499f72e3dp-4};
inline constexpr Polynomial kLog{kLogF32, kLogF64};

// (sin(x) - x) / x^3, in x^2
inline constexpr double kSinF32[] = {-0x1.555556p-3, 0x1.11110ep-7, -0x1.a0132cp-13,
                                     0x1.6d969ep-19};
inline constexpr double kSinF64[] = {
    -0x1.5555555555555p-3,  0x1.111111111111p-7,   -0x1.a01a01a0197d4p-13, 0x1.71de3a54361f8p-19,
    -0x1.ae6453ca65b3dp-26, 0x1.612146c012422p-33, -0x1.aaf7413aa63p-41};
inline constexpr Polynomial kSin{kSinF32, kSinF64};

// (cos(x) - 1 + x^2 / 2) / x^4, in x^2
inline constexpr double kCosF32[] = {0x1.555554p-5, -0x1.6c1286p-10, 0x1.9baff2p-16};
inline constexpr double kCosF64[] = {0x1.5555555555555p-5,  -0x1.6c16c16c168dcp-10,
                                     0x1.a01a019f2e74fp-16, -0x1.27e4f9eed5802p-22,
                                     0x1.1eeb3ef5846aap-29, -0x1.905ff8538dfa6p-37};
inline constexpr Polynomial kCos{kCosF32, kCosF64};

// (atan(x) - x) / x^3, in x^2
inline constexpr double kAtanF32[] = {-0x1.555554p-2, 0x1.99973p-3, -0x1.242028p-3, 0x1.b80f24p-4,
                                      -0x1.0841e6p-4};
inline constexpr double kAtanF64[] = {
    -0x1.5555555555555p-2, 0x1.9999999999349p-3, -0x1.2492492436016p-3, 0x1.c71c71852a359p-4,
    -0x1.745d0b25982f3p-4, 0x1.3b1262bf324fcp-4, -0x1.10fa73c8057a9p-4, 0x1.dfe605859563cp-5,
    -0x1.a09838b71a5aap-5, 0x1.415ebcba159ap-5,  -0x1.3a27dd63ae179p-6};
inline constexpr Polynomial kAtan{kAtanF32, kAtanF64};

// erf(x) / x - 1, in x^2
inline constexpr double kErfF32[] = {0x1.06eba8p-3, -0x1.81273ep-2,  0x1.ce2d1p-4, -0x1.b7fabap-6,
                                     0x1.54127p-8,  -0x1.a45088p-11, 0x1.4a569p-14};
inline constexpr double kErfF64[] = {
    0x1.06eba8214db68p-3,  -0x1.812746b0379c1p-2,  0x1.ce2f21a040f66p-4,  -0x1.b82ce31203772p-6,
    0x1.565bccfa44156p-8,  -0x1.c02db0665e53dp-11, 0x1.f9a2be4f731a1p-14, -0x1.f4ca838adb739p-17,
    0x1.b981d78881a46p-20, -0x1.5c131500d3ef9p-23, 0x1.d76af6ca4939p-27,  -0x1.ac9585a44f218p-31};
inline constexpr Polynomial kErf{kErfF32, kErfF64};

// (1 + 2x) e^(x^2) erfc(x) - 1, in (x - 4) / (x + 4)
inline constexpr double kErfcScaledF32[] = {
    0x1.dd2c8cp-3,   -0x1.1df1a8p-3,  0x1.f7f624p-7, 0x1.16ebf8p-4,  -0x1.9ddc12p-4,
    0x1.7ff5fap-4,   -0x1.0fa8fap-4,  0x1.30400ep-5, -0x1.09c926p-6, 0x1.4d1b64p-8,
    -0x1.779174p-11, -0x1.04b5bap-12, 0x1.e916e2p-14};
inline constexpr double kErfcScaledF64[] = {
    0x1.dd2c8b74febf6p-3,   -0x1.1df1ad154a286p-3,  0x1.f7f5df66fd797p-7,   0x1.16ecefcfa4d1p-4,
    -0x1.9ddb23c3e8f13p-4,  0x1.7fee004e1eefep-4,   -0x1.0fb06dfe4c6cp-4,   0x1.3079edf5181dfp-5,
    -0x1.09623884747dbp-6,  0x1.49c672e199469p-8,   -0x1.8d4a9a6465372p-11, -0x1.a1df5e81f57b4p-13,
    0x1.3be0432bfa86p-13,   -0x1.99537515467bdp-16, -0x1.7884d2487d5e6p-17, 0x1.7ef644c7815a1p-18,
    0x1.393f4d359a60ap-22,  -0x1.b8ce493292d4ep-21, 0x1.4dcd6b6d85cc4p-24,  0x1.c8a212189b226p-24,
    -0x1.64110b17386d7p-26, -0x1.a7f4a113807cap-27, 0x1.bc41def3da594p-29,  0x1.ff247156a404ep-31,
    -0x1.2feb115e17418p-32};
inline constexpr Polynomial kErfcScaled{kErfcScaledF32, kErfcScaledF64};

// Stirling's series beyond 1 / 12x, times x^3, in 1 / x^2
inline constexpr double kStirlingF64[] = {
    -0x1.6c16c16c16c0fp-9,  0x1.a01a019fea118p-11, -0x1.3813807735c29p-11, 0x1.b950be073ef54p-11,
    -0x1.f6405d8164991p-10, 0x1.99f31ade3a96ep-8,  -0x1.64584dd01c822p-6};
inline constexpr Polynomial kStirling{{}, kStirlingF64};

// (lgamma(1 + x) / x - slope) / x
inline constexpr double kLgammaAt1F64[] = {
    0x1.a51a6625307d3p-1, -0x1.9a4d55beab2d7p-2, 0x1.151322ac7d77ap-2, -0x1.a8b9c17aa5fc6p-3,
    0x1.5b40cb107302cp-3, -0x1.2703a1dd4b089p-3, 0x1.010b361583c3dp-3, -0x1.c8066f4b5b263p-4,
    0x1.9a02befa0ae4p-4,  -0x1.748d01abb8935p-4, 0x1.551abd838c386p-4, -0x1.3ad22fbadf4f4p-4,
    0x1.330340a14fb85p-4, -0x1.1ea70b13703adp-4};
inline constexpr Polynomial kLgammaAt1{{}, kLgammaAt1F64};
inline constexpr Constant kLgammaSlopeAt1{-0x1.2788cfc6fb619p-1, 0x1.6cb90701fbfabp-58,
                                          0x1.34a95e3133c51p-112};

// (lgamma(2 + x) / x - slope) / x
inline constexpr double kLgammaAt2F64[] = {
    0x1.4a34cc4a60fa6p-2,  -0x1.13e001a55760dp-4,  0x1.51322ac7d849p-6,  -0x1.e404fc216d09p-8,
    0x1.7add6ead96ee6p-9,  -0x1.38ac5cec2c2bp-10,  0x1.0b36b0386597p-11, -0x1.d3f9de9a0ea1cp-13,
    0x1.a1248328ea40ep-14, -0x1.7c4a8e23916a2p-15, 0x1.5b3a07f210bd5p-16};
inline constexpr Polynomial kLgammaAt2{{}, kLgammaAt2F64};
inline constexpr Constant kLgammaSlopeAt2{0x1.b0ee6072093cep-2, 0x1.6cb90701fbfabp-58,
                                          0x1.34a95e3133c51p-112};

// J0(x), in x^2
inline constexpr Constant kBesselJ0Terms[] = {{0x1p+0, -0x1.5368899f070d6p-69},
                                              {-0x1p-2, 0x1.ad98215e4c5e5p-66},
                                              {0x1p-6, -0x1.697aff9017decp-65},
                                              {-0x1.c71c71c71c71cp-12, 0x1.b2d667302f128p-70},
                                              {0x1.c71c71c71c712p-18, -0x1.4dcaa5a3aad5fp-73},
                                              {-0x1.23456789abc4ep-24, 0x1.909c246368229p-78},
                                              {0x1.02e85c0898122p-31, -0x1.94a86963085a4p-85},
                                              {-0x1.522a43f6442cfp-39, -0x1.8f3cefd3a372cp-94},
                                              {0x1.522a43f527efbp-47, -0x1.b01c4df922fd2p-104},
                                              {-0x1.0b313279b92eap-55, 0x1.80dac59ceae1fp-115},
                                              {0x1.560187151e004p-64, -0x1.3916ab084b11dp-119},
                                              {-0x1.69ca88e1504d1p-73, -0x1.d8a9eb31ab2b8p-128},
                                              {0x1.4196b9efaaaa8p-82, -0x1.235f8b6d84f2fp-136},
                                              {-0x1.e714b2b5ba048p-92, -0x1.9b5a2a6edd99cp-150},
                                              {0x1.3db3f7926b48p-101, 0x1.240d27a34acd8p-155},
                                              {-0x1.65cc2106c3053p-111, -0x1.34b6cd036b362p-165},
                                              {0x1.4e4e4aad40bap-121, 0x1.0efc6df023613p-175},
                                              {-0x1.9a0777364b4a8p-132, 0x1.e84efc3dde86ap-188}};
inline constexpr std::span<const Constant> kBesselJ0 = kBesselJ0Terms;

// Y0(x) without its singular terms, in x^2
inline constexpr Constant kBesselY0Terms[] = {{-0x1.2e4d699cbd01fp-4, 0x1.de5e773c40841p-58},
                                              {0x1.6bbcb41034286p-3, 0x1.d7538648fd94cp-57},
                                              {-0x1.075b1bbf41364p-6, 0x1.0fe3c4b861f65p-61},
                                              {0x1.1a6206b7b973cp-11, 0x1.9eefea20b92dap-66},
                                              {-0x1.3e99794203bb1p-17, 0x1.5ff149c761f76p-73},
                                              {0x1.bce4a600d3d58p-24, 0x1.48289ec39e0c5p-79},
                                              {-0x1.a6ee796b85a26p-31, 0x1.bae0732eb821fp-86},
                                              {0x1.2393d82c587f1p-38, 0x1.361f80ec60a5ap-93},
                                              {-0x1.31085da6c8d16p-46, 0x1.7feb09e16498cp-101},
                                              {0x1.f4ed4b24914dbp-55, 0x1.a91366423eb11p-109},
                                              {-0x1.4b7ac7295a671p-63, -0x1.725818c55c0dcp-117},
                                              {0x1.6920025063d39p-72, 0x1.e81c64976a4cap-129},
                                              {-0x1.4986d56dba19p-81, 0x1.72dc6131c19e4p-138},
                                              {0x1.ff064a2912d01p-91, -0x1.94521dbd577dcp-147},
                                              {-0x1.54845179829cdp-100, -0x1.908727c4fc885p-157},
                                              {0x1.86e7ddea97a22p-110, 0x1.94f8c2fe64936p-167},
                                              {-0x1.73368a2c80408p-120, 0x1.9649820476b68p-174},
                                              {0x1.ccbf52cb5983bp-131, 0x1.b05b14f3ba379p-187}};
inline constexpr std::span<const Constant> kBesselY0 = kBesselY0Terms;

// (modulus * sqrt(pi x / 2) - 1) x^2, in 1 / x^2
inline constexpr double kModulus0F64[] = {
    -0x1.ffffffffffff6p-5,  0x1.a7ffffffdffabp-4,  -0x1.15efffbda385cp-1,  0x1.7650e0e43ce79p+2,
    -0x1.ab7fe3fe4150ap+6,  0x1.72306ad4a76a9p+11, -0x1.bd8802ce7009ep+16, 0x1.4e9a089001d28p+22,
    -0x1.0ebcc93384f9fp+28, 0x1.94b8be46fb435p+33, -0x1.eacad618fac1bp+38, 0x1.ae48c7885c3ep+43,
    -0x1.d8c31becf077fp+47, 0x1.e2c79c97adccfp+50};
inline constexpr Polynomial kModulus0{{}, kModulus0F64};

// The phase beyond its term in 1 / x, times x^3, in 1 / x^2
inline constexpr double kPhase0F64[] = {
    0x1.0aaaaaaaaaa9fp-4,  -0x1.ad33333308718p-3,  0x1.a35848bec793dp+0,  -0x1.7799eee8f79a1p+4,
    0x1.0bcbc6da600c8p+9,  -0x1.1637c87046fb8p+14, 0x1.881f5638507aep+19, -0x1.56d29454c978p+25,
    0x1.47d33820c5f6bp+31, -0x1.2afca1fb0b761p+37, 0x1.cf5d16cef14ep+42,  -0x1.1603a00a6b203p+48,
    0x1.d77b7b39d9fffp+52, -0x1.f009a78e970dcp+56, 0x1.e35be786a6e6fp+59};
inline constexpr Polynomial kPhase0{{}, kPhase0F64};

// J1(x) / x, in x^2
inline constexpr Constant kBesselJ1Terms[] = {{0x1p-1, -0x1.7e5cc76a4c8e6p-68},
                                              {-0x1p-4, 0x1.afb00d4450187p-65},
                                              {0x1.5555555555555p-9, 0x1.66c38e1b17549p-64},
                                              {-0x1.c71c71c71c716p-15, -0x1.b830e494a5309p-69},
                                              {0x1.6c16c16c16b9ep-21, 0x1.4d14b31342145p-75},
                                              {-0x1.845c8a0ce45bap-28, -0x1.1b3866ab8749fp-82},
                                              {0x1.27e4fb777e80ap-35, 0x1.317762e053253p-91},
                                              {-0x1.522a43f555015p-43, -0x1.01539bbb0fc36p-100},
                                              {0x1.2c9758caef6cdp-51, -0x1.5e58f5fc5b93dp-107},
                                              {-0x1.ab81e8fb44247p-60, -0x1.4e349e7a87f99p-114},
                                              {0x1.f1767dbf6b405p-69, 0x1.a22ade51f88p-125},
                                              {-0x1.e262242be998dp-78, -0x1.bd7c3eb481181p-134},
                                              {0x1.8bc121bb3c356p-87, -0x1.f2825316380a3p-141},
                                              {-0x1.15fec08ee69fap-96, -0x1.3fdf2f28a9eedp-150},
                                              {0x1.4f75bf7de4b4cp-106, -0x1.edd47097d059ap-161},
                                              {-0x1.4e5df301e12a9p-116, -0x1.ca57f578c69c2p-171},
                                              {0x1.b3b7e547a1e32p-127, 0x1.1ede411e3c512p-181}};
inline constexpr std::span<const Constant> kBesselJ1 = kBesselJ1Terms;

// Y1(x) / x without its singular terms, in x^2
inline constexpr Constant kBesselY1Terms[] = {{-0x1.91866143cbc8ap-3, -0x1.1d12560635aeep-57},
                                              {0x1.bd3975c75b4a7p-5, 0x1.bccbdd9a0775ap-61},
                                              {-0x1.835b97894be5ap-9, -0x1.d5a46de2e6699p-63},
                                              {0x1.2c7dbffcde976p-14, 0x1.1c49793389671p-70},
                                              {-0x1.0a780ac776e23p-20, -0x1.19b70af6e64a3p-74},
                                              {0x1.32e5a4ddedd3ap-27, -0x1.9bede08bf29aap-83},
                                              {-0x1.f0ce34d1ec6fap-35, 0x1.cb5d4e81b285dp-89},
                                              {0x1.2a4e1ae9240dap-42, 0x1.1b765a6a6dc9bp-98},
                                              {-0x1.1474add6e9de9p-50, 0x1.f706c488fc479p-104},
                                              {0x1.978ba6a1b12f4p-59, 0x1.a3eb26e32dc8fp-113},
                                              {-0x1.e9596e738a013p-68, -0x1.1dfaa7ce14b42p-122},
                                              {0x1.e7e47719da4cap-77, 0x1.145c4bd6b02cep-132},
                                              {-0x1.9a5d1513fe527p-86, 0x1.6781fa9368b83p-144},
                                              {0x1.26cbfa9c5bc0bp-95, 0x1.3b95932e58917p-154},
                                              {-0x1.6aefe01c76923p-105, -0x1.814434059bfp-159},
                                              {0x1.6fee29132543dp-115, -0x1.b415d65250b11p-169},
                                              {-0x1.e56ece69c70bp-126, -0x1.102031cd6936cp-185}};
inline constexpr std::span<const Constant> kBesselY1 = kBesselY1Terms;

// (modulus * sqrt(pi x / 2) - 1) x^2, in 1 / x^2
inline constexpr double kModulus1F64[] = {
    0x1.7fffffffffffdp-3,  -0x1.8bffffffee433p-3,  0x1.9c4fffb67d152p-1,  -0x1.ef5b2af7ebe03p+2,
    0x1.097f4ef5a391fp+7,  -0x1.b9fefa6b0734p+11,  0x1.0314e7b9cc9ecp+17, -0x1.7e8854abfc98ep+22,
    0x1.3250e70a7ad84p+28, -0x1.c72c90e0b7f27p+33, 0x1.13091616f19ccp+39, -0x1.e1412c15375a8p+43,
    0x1.0808bb3cbdb94p+48, -0x1.0d642ecf99f18p+51};
inline constexpr Polynomial kModulus1{{}, kModulus1F64};

// The phase beyond its term in 1 / x, times x^3, in 1 / x^2
inline constexpr double kPhase1F64[] = {
    -0x1.4fffffffffff9p-3,  0x1.7bccccccb539ep-2,  -0x1.2f486d7ebd9c9p+1,  0x1.e9fbbe605c005p+4,
    -0x1.4990dd9344e7cp+9,  0x1.4a0735f71932cp+14, -0x1.c5c287fbefc23p+19, 0x1.86330f06f1587p+25,
    -0x1.714ad12f45d3bp+31, 0x1.4ec24e8a36d02p+37, -0x1.027a218673627p+43, 0x1.357fce9ed9d7fp+48,
    -0x1.06144c66f907ap+53, 0x1.1379eb0952637p+57, -0x1.0c435fd3573a9p+60};
inline constexpr Polynomial kPhase1{{}, kPhase1F64};

// 2 / pi in fixed point, from a word of zeros before the point.
inline constexpr uint64_t kTwoOverPiBits[] = {0x0,
                                              0xa2f9836e4e441529,
                                              0xfc2757d1f534ddc0,
                                              0xdb6295993c439041,
                                              0xfe5163abdebbc561,
                                              0xb7246e3a424dd2e0,
                                              0x6492eea09d1921c,
                                              0xfe1deb1cb129a73e,
                                              0xe88235f52ebb4484,
                                              0xe99c7026b45f7e41,
                                              0x3991d639835339f4,
                                              0x9c845f8bbdf9283b,
                                              0x1ff897ffde05980f,
                                              0xef2f118b5a0a6d1f,
                                              0x6d367ecf27cb09b7,
                                              0x4f463f669e5fea2d,
                                              0x7527bac7ebe5f17b,
                                              0x3d0739f78a5292ea,
                                              0x6bfb5fb11f8d5d08,
                                              0x56033046fc7b6bab};

}  // namespace wk::mathlib
